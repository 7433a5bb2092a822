function program = program_srn()
%PROGRAM_SRN The simple recurrent network: back-propagation with sequences and context pools.
program = gradient_program();
program.trainopts = with_options(program.trainopts, 'mu', 0, 'clearval', 0.5, 'bptt', 0);
program.testopts = with_options(program.testopts, 'mu', [], 'clearval', []);
program.read = @read;
program.step = @step;
end

function [net, place] = step(net, place, sequences, options, training, ended)
sequence = sequences(net.patno);
inputs = sequence.inputs(:, place.step)';
targets = sequence.targets(:, place.step)';
clears = place.step == 1 && options.clearval >= 0;
if place.step == 1 && sequence.continues
    if isempty(place.last_target)
        inputs = sequences(end).targets(:, end)';
    else
        inputs = place.last_target;
        clears = false;
    end
end

for i = net.kept.contexts
    if clears
        context = options.clearval;
    elseif isempty(place.previous)
        context = 0.5;
    else
        context = place.previous{net.pool(i).proj.from} + options.mu * place.previous{i};
    end
    net.pool(i).activation = context .* ~net.pool(i).silenced;
end
if training && (clears || (place.step == 1 && place.sequence == 1))
    net.kept.trail = {};
end
net = backpropagate(net, inputs, targets, options, training, ended);
place.previous = {net.pool.activation};
place.last_target = targets;
end

function sequences = read(net, lines)
if strcmpi(lines{1}{1}, 'SeqLocal')
    sequences = cellfun(@(words) read_symbols(words, lines{1}(2:end)), lines(2:end));
    return
end
ninputs = count_units(net, 'input');
words = [lines{:}];
ends = find(strcmpi(words, 'end'));
starts = [1, ends + 1];
for k = 1:numel(ends)
    values = to_numbers(words(starts(k) + 1:ends(k) - 1));
    values = reshape(values, ninputs + count_units(net, 'output'), []);
    sequences(k) = make_sequence(words{starts(k)}, values, ninputs);
end
end

function sequence = read_symbols(words, labels)
[~, units] = ismember(words(2:end), labels);
[~, in_any_case] = ismember(lower(words(2:end)), lower(labels));
units(units == 0) = in_any_case(units == 0);
localist = double((1:numel(labels))' == units);
sequence = make_sequence(words{1}, [localist(:, 1:end - 1); localist(:, 2:end)], numel(labels));
sequence.continues = strcmp(words{2}, '#');
end
