function program = program_cl()
%PROGRAM_CL Competitive learning. Each output pool is a cluster with one winner.
program = common_program();
program.trainopts = with_options(program.trainopts, 'lrate', 0.2, 'nepochs', 20, 'lrange', 0);
program.weights = @starting_weight;
program.read = @(net, lines) read_flat_patterns(lines, count_units(net, 'input'), 0);
program.step = @step;
end

function [weight, net] = starting_weight(net, projection, shape, ~)
if strcmp(projection.constraint_type, 'scalar')
    weight = projection.constraint + zeros(shape);
else
    [weight, net] = draw(net, shape(1), shape(2));
    weight = weight ./ sum(weight, 2);
end
end

function [net, place] = step(net, place, sequences, options, training, ~)
net = fill_pools(net, 'input', 'activation', sequences(net.patno).inputs');
net.pss = 0;
for i = find(strcmp({net.pool.type}, 'output'))
    pool = net.pool(i);
    pool.netinput = net_input(net.pool, i);
    rivals = find(~pool.silenced);
    [~, best] = max(pool.netinput(rivals));
    winner = rivals(best);
    pool.activation = nearness(pool, winner, options.lrange) .* ~pool.silenced;
    input = net.pool(pool.proj.from).activation;
    if any(input) && ~isempty(winner)
        miss = input / sum(input) - pool.proj.weight;
        net.pss = net.pss + sum(miss(winner, :) .^ 2);
        if training && options.lflag
            lrate = learning_rate(pool.proj, options);
            pool.proj.weight = pool.proj.weight + lrate * pool.activation' .* miss .* pool.proj.live;
        end
    end
    net.pool(i) = pool;
end
end

function near = nearness(pool, winner, lrange)
near = double(ismember(1:pool.nunits, winner));
if lrange > 0 && ~isempty(winner)
    squared_distances = sum((pool.positions - pool.positions(winner, :)) .^ 2, 2)';
    near = exp(-squared_distances / (2 * lrange ^ 2));
end
end
