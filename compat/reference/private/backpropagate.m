function net = backpropagate(net, inputs, targets, options, training, ended)
%BACKPROPAGATE Present one input-target pair and learn from it. Any context is already set.
net = fill_pools(net, 'input', 'activation', inputs);
for i = net.kept.computed
    net.pool(i).netinput = net_input(net.pool, i);
    net.pool(i).activation = activation_of(net.pool(i), net.pool(i).netinput);
end
[net, own, has_target] = score_outputs(net, targets, options);

learning = training && options.lflag;
share = learning * net.kept.frequency;
activations = {net.pool.activation};
nothing = cellfun(@(values) 0 * values, activations, 'UniformOutput', false);
[net, passed, deltas] = pass_back(net, activations, own, nothing, share);
for i = net.kept.computed
    net.pool(i).error = net.pool(i).error + passed{i};
    net.pool(i).delta = deltas{i};
end

if learning && isfield(options, 'bptt') && options.bptt
    % This step's error alone goes back through every step since the trail began.
    for earlier = net.kept.trail(end:-1:1)
        passed = through_contexts(net, passed, nothing, options.mu);
        [net, passed] = pass_back(net, earlier{1}, nothing, passed, share);
    end
    net.kept.trail{end + 1} = activations;
end

idle = ~options.idleupdate && strcmpi(options.lgrain, 'pattern') && ~has_target;
if learning && ~idle
    net = learn(net, options, ended);
end
end

function [net, passed, deltas] = pass_back(net, activations, deltas, passed, share)
% DELTAS come in as the outputs' own. PASSED is the gradient for each pool's activations.
for i = net.kept.computed(end:-1:1)
    deltas{i} = deltas{i} + back_through_units(net.pool(i), activations{i}, passed{i});
    for projection = net.pool(i).proj
        from = projection.from;
        passed{from} = passed{from} + deltas{i} * projection.weight;
        if share ~= 0
            net = add_wed(net, projection, share * deltas{i}' * activations{from});
        end
    end
end
end

function earlier = through_contexts(net, passed, earlier, mu)
% A context is its sender's last activation plus MU times its own.
for i = net.kept.contexts
    arrived = passed{i} .* ~net.pool(i).silenced;
    from = net.pool(i).proj.from;
    earlier{from} = earlier{from} + arrived;
    earlier{i} = earlier{i} + mu * arrived;
end
end
