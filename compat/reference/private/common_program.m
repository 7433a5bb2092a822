function program = common_program()
%COMMON_PROGRAM What a program does unless its own file says otherwise.
%   Each also has STEP, which presents the finest unit of time, and its options.
program.trainopts = struct('trainset', '', 'nepochs', 500, 'trainmode', 'strain', 'lflag', 1, ...
    'fastrun', 0);
program.testopts = struct('testset', '');
program.process = 'train';
program.granularity = 'epoch';
program.logged = {'epochno', 'tss'};
program.settles = false;
program.vectors = {'activation', 'netinput', 'error', 'delta', 'target'};
program.units = @(options) {'pattern', 'sequence'};
program.duration = @(sequence, options) sequence.nsteps;
program.plan = @(net) net;
program.start = @(net) net;
program.refresh = @(net, changed) net;
program.take_writes = @(net, place) place;
program.weights = @starting_weight;
program.read = @(net, lines) read_flat_patterns(lines, ...
    count_units(net, 'input'), count_units(net, 'output'));
end

function [weight, net] = starting_weight(net, projection, shape, receiver)
if strcmp(projection.constraint_type, 'scalar')
    weight = projection.constraint + zeros(shape);
    return
end
[uniform, net] = draw(net, shape(1), shape(2));
offsets = struct('random', 0.5, 'linked', 0.5, 'prandom', 0, 'nrandom', 1);
wrange = starting_range(net, net.pool(receiver), projection);
weight = wrange * (uniform - offsets.(projection.constraint_type));
end

function wrange = starting_range(net, pool, projection)
% Unless WRANGE was set, a network with other units than logistic ones has weights that suit them.
wrange = net.trainopts.wrange;
if any(strcmp(net.kept.options_set, 'wrange')) || all(strcmp({net.pool.actfunction}, 'logistic'))
    return
end
is_context = @(i) any(strcmp({net.pool(i).proj.constraint_type}, 'copyback'));
gains = struct('logistic', 4, 'relu', sqrt(2), 'tanh', 1, 'linear', 1, 'softmax', 1);
gain = gains.(pool.actfunction);
from = setdiff([pool.proj.from], 1);
links = nnz(mask_of(net, projection)) / pool.nunits;
if projection.from == 1
    links = sum([net.pool(from).nunits]);
elseif is_context(projection.from)
    gain = gain / 4;
else
    links = links * nnz(~arrayfun(is_context, from));
end
wrange = min(1, gain * sqrt(12 / max(links, 1)));
end
