function runprocess(varargin)
%RUNPROCESS Train or test the current network.
global net
program = net.kept.program;
defaults = struct('process', program.process, 'granularity', program.granularity, 'count', 1, ...
    'mode', 'run', 'fastrun', [], 'nepochs', [], 'alltest', [], 'range', []);
call = read_pairs(varargin, defaults);
for name = {'fastrun', 'nepochs'}
    if ~isempty(call.(name{1}))
        net.trainopts.(name{1}) = call.(name{1});
    end
end
noises = struct('train', [net.pool.actnoise, net.pool.netnoise], ...
    'test', [net.pool.testactnoise, net.pool.testnetnoise]);
assert(~any(noises.(lower(call.process))), 'The reference has no noise.');
net = take_assignments(net);
net.kept.(net.kept.shown) = program.take_writes(net, net.kept.(net.kept.shown));
net.kept.shown = lower(call.process);
if strcmpi(call.process, 'train')
    train_network(call);
elseif program.settles && isempty(net.testopts.testset)
    settle_network(call);
else
    test_network(call);
end
net = write_logs(net);
end

function train_network(call)
global net
[unit, count] = deal(lower(call.granularity), call.count);
if strcmpi(call.mode, 'run')
    [unit, count] = deal('epoch', net.trainopts.nepochs);
end
options = net.trainopts;
patterns = pattern_set(net, options.trainset, options);
if ~isequal(net.kept.train.set, patterns.id)
    net.kept.train.set = patterns.id;
    net.kept.train.order = [];
end
net.kept.test.order = [];
% A recording keeps the state at short intervals, before rounding errors can grow.
recorder = struct('stretch', Inf, 'keep', @(patterns) []);
if isappdata(0, 'pdprecord_stretch')
    recorder = getappdata(0, 'pdprecord_stretch');
end
long_epochs = sum([patterns.sequences.nsteps]) > recorder.stretch;
patterns_done = 0;
while count > 0
    if isempty(net.kept.train.order)
        [order, net] = epoch_order(net, [patterns.sequences.frequency], options.trainmode);
        net = begin_epoch(net, 'train', order);
    end
    net.kept.trained = true;
    [net, ended] = advance(net, 'train', patterns.sequences, options);
    count = count - ended.(unit);

    patterns_done = patterns_done + ended.pattern;
    if long_epochs && ended.pattern && mod(patterns_done, recorder.stretch) == 0
        recorder.keep(recorder.stretch);
    end
    if ended.epoch
        recorder.keep(0);
    end
    if ended.epoch && isfield(options, 'ecrit') && net.tss < options.ecrit
        break
    end
end
end

function [order, net] = epoch_order(net, frequencies, trainmode)
order = 1:numel(frequencies);
if strcmpi(trainmode, 'ptrain')
    [keys, net] = draw(net, 1, numel(order));
    [~, order] = sort(keys);
elseif strcmpi(trainmode, 'rtrain')
    [uniform, net] = draw(net, 1, numel(order));
    ends = cumsum(frequencies);
    order = arrayfun(@(u) find(ends > u * ends(end), 1), uniform);
end
end

function test_network(call)
global net
options = test_options(net);
patterns = pattern_set(net, options.testset, options);
[unit, count] = deal(lower(call.granularity), call.count);
if strcmpi(call.mode, 'run') && ~isequal(call.alltest, 0)
    [unit, count] = deal('epoch', 1);
end
order = 1:numel(patterns.sequences);
if ~isempty(call.range) && ~isequal(call.alltest, 1)
    order = call.range(1):call.range(end);
end
place = net.kept.test;
new_range = ~isempty(call.range) && ~isequal(order, place.order);
changed = ~isequal(place.set, patterns.id) || new_range;
if isempty(place.order) || changed || isequal(call.alltest, 1)
    net.kept.test = new_place();
    net.kept.test.set = patterns.id;
    if isfield(options, 'clearval') && options.clearval < 0
        net.kept.test.previous = net.kept.train.previous;
    end
    net = begin_epoch(net, 'test', order);
end
while count > 0 && ~isempty(net.kept.test.order)
    [net, ended] = advance(net, 'test', patterns.sequences, options);
    count = count - ended.(unit);
end
end

function settle_network(call)
% With no patterns, the network runs on from its present state and its present input.
global net
count = net.testopts.ncycles;
if strcmpi(call.mode, 'step') || isequal(call.alltest, 0)
    cycles_in = struct('cycle', 1, 'pattern', count, 'epoch', count);
    count = call.count * cycles_in.(lower(call.granularity));
end
[net.patno, net.cpname] = deal(0, '');
for k = 1:count
    net = net.kept.program.cycle(net);
    ended = struct('cycle', true, 'pattern', k == count, 'epoch', k == count);
    net = add_to_logs(net, 'test', ended);
end
end

function options = test_options(net)
options = net.trainopts;
for name = fieldnames(net.testopts)'
    if ~isempty(net.testopts.(name{1}))
        options.(name{1}) = net.testopts.(name{1});
    end
end
end

function patterns = pattern_set(net, name, options)
patterns = net.kept.sets(strcmp({net.kept.sets.name}, name));
if isempty(patterns)
    error('No pattern set called ''%s'' is loaded.', name);
end
% Patterns that last longer than before count as another set, so a part-done pass starts again.
patterns.id(2) = net.kept.program.duration(patterns.sequences(1), options);
end

function net = begin_epoch(net, process, order)
place = net.kept.(process);
[place.order, place.sequence, place.step, place.tss, place.tce] = deal(order, 1, 1, 0, 0);
net.kept.(process) = place;
end
