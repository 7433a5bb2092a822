function program = settling_program()
%SETTLING_PROGRAM What iac and cs share. Each adds CYCLE, and RESTING, its starting activation.
program = common_program();
program.testopts = with_options(program.testopts, 'ncycles', 10);
[program.process, program.granularity, program.settles] = deal('test', 'cycle', true);
program.units = @(~) {'cycle', 'pattern'};
program.duration = @(~, options) options.ncycles;
program.weights = @fixed_weight;
program.start = @start;
program.read = @(net, lines) cellfun(@(words) read_input(net, words), lines);
program.step = @step;
end

function [weight, net] = fixed_weight(net, projection, shape, receiver)
weight = zeros(shape);
if strcmp(projection.constraint_type, 'scalar')
    weight = projection.constraint * (1 - (projection.from == receiver) * eye(shape));
end
end

function net = start(net)
if net.kept.is_new
    net = set_vector(net, 'extinput', zeros(1, sum([net.pool.nunits])));
    net.pool(1).extinput = 0;
end
net.kept.stream = net.kept.first_stream;
net = come_to_rest(net);
end

function net = come_to_rest(net)
net = clear_vectors(net);
resting = net.kept.program.resting(net.testopts);
net = set_vector(net, 'activation', repmat(resting, 1, sum([net.pool.nunits])));
net.cycleno = 0;
net = net.kept.program.refresh(net, {});
end

function [net, place] = step(net, place, sequences, ~, ~, ~)
if place.step == 1
    net = come_to_rest(set_vector(net, 'extinput', sequences(net.patno).inputs'));
end
net = net.kept.program.cycle(net);
end

function pattern = read_input(net, words)
input = to_numbers(words(2:end));
if numel(input) ~= sum([net.pool(2:end).nunits]) || any(isnan(input))
    input = named_input(net, words(2:2:end), to_numbers(words(3:2:end)));
end
pattern = make_sequence(words{1}, input', numel(input));
end
