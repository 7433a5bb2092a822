function program = program_pa()
%PROGRAM_PA The pattern associator, with the delta rule or Hebb's.
program = common_program();
program.trainopts = with_options(program.trainopts, 'actfunction', 'stochastic', ...
    'lrule', 'delta', 'lrate', 2, 'temp', 15, 'noise', 0, 'wrange', 0, 'nepochs', 1, 'ecrit', 0);
program.testopts = with_options(program.testopts, 'actfunction', [], 'temp', [], 'noise', []);
program.start = @start;
program.step = @step;
end

function net = start(net)
[net.ndp, net.nvl, net.vcor] = deal(0);
net.kept.test_stream = seeded_stream(mod(net.seed + 1, 2^32));
end

function [net, place] = step(net, place, sequences, options, training, ~)
if training
    net = present(net, sequences(net.patno), options, options.lflag);
else
    net = present(swap_streams(net), sequences(net.patno), options, false);
    net = swap_streams(net);
end
end

function net = swap_streams(net)
[net.kept.stream, net.kept.test_stream] = deal(net.kept.test_stream, net.kept.stream);
end

function [values, net] = with_noise(net, values, noise)
if noise > 0
    [uniform, net] = draw(net, 1, numel(values));
    values = values + noise * (2 * uniform - 1);
end
end

function net = present(net, pattern, options, learning)
[inputs, net] = with_noise(net, pattern.inputs', options.noise);
[targets, net] = with_noise(net, pattern.targets', options.noise);
net = fill_pools(net, 'input', 'activation', inputs);
net = fill_pools(net, 'output', 'target', targets);
outputs = find(strcmp({net.pool.type}, 'output'));
for i = outputs
    pool = net.pool(i);
    pool.netinput = net_input(net.pool, i);
    switch lower(options.actfunction)
        case 'linear'
            pool.activation = pool.netinput;
        case 'threshold'
            pool.activation = double(pool.netinput > 0);
        case 'sigmoid'
            pool.activation = chance_of_firing(pool.netinput, options.temp);
        case 'stochastic'
            [uniform, net] = draw(net, 1, pool.nunits);
            pool.activation = double(uniform < chance_of_firing(pool.netinput, options.temp));
    end
    pool.activation(pool.silenced) = 0;
    pool.error = pool.target - pool.activation;
    teaching = struct('delta', pool.error, 'hebb', pool.target);
    for j = 1:numel(pool.proj) * learning
        p = pool.proj(j);
        lesson = net.kept.frequency * teaching.(lower(options.lrule)) .* ~pool.silenced;
        change = lesson' * net.pool(p.from).activation .* p.live;
        pool.proj(j).weight = p.weight + learning_rate(p, options) * change;
    end
    net.pool(i) = pool;
end
output = [net.pool(outputs).activation];
net.pss = sum((targets - output) .^ 2);
net.ndp = dot(targets, output) / numel(output);
net.nvl = sqrt(dot(output, output) / numel(output));
net.vcor = cosine(targets, output);
end
