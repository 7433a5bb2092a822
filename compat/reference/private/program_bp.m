function program = program_bp()
%PROGRAM_BP Back-propagation in a feed-forward network, which can be tested in cascade mode.
program = gradient_program();
program.testopts = with_options(program.testopts, 'cascade', 0, 'crate', 0.05, 'ncycles', 50);
program.units = @units;
program.duration = @duration;
program.start = @(net) setfield(net, 'cycleno', 0);
program.step = @step;
end

function yes = cascades(options)
yes = isfield(options, 'cascade') && options.cascade;
end

function names = units(options)
names = {'pattern', 'sequence'};
if cascades(options)
    names = {'cycle', 'pattern'};
end
end

function steps = duration(~, options)
steps = 1;
if cascades(options)
    steps = options.ncycles;
end
end

function [net, place] = step(net, place, sequences, options, training, ended)
pattern = sequences(net.patno);
net.cycleno = cascades(options) * place.step;
if ~cascades(options)
    net = backpropagate(net, pattern.inputs', pattern.targets', options, training, ended);
    return
end
if place.step == 1
    net = cycle(fill_pools(net, 'input', 'activation', 0 * pattern.inputs'), 1);
    net = fill_pools(net, 'input', 'activation', pattern.inputs');
end
net = score_outputs(cycle(net, options.crate), pattern.targets', options);
end

function net = cycle(net, crate)
for i = net.kept.computed
    net.pool(i).netinput = crate * net_input(net.pool, i) + (1 - crate) * net.pool(i).netinput;
    net.pool(i).activation = activation_of(net.pool(i), net.pool(i).netinput);
    net.pool(i).delta(:) = 0;
end
end
