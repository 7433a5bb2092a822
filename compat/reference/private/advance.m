function [net, ended] = advance(net, process, sequences, options)
%ADVANCE Take one step of training or of a test. ENDED says which units of time it finished.
place = net.kept.(process);
net.patno = place.order(place.sequence);
sequence = sequences(net.patno);
net.cpname = sequence.name;
program = net.kept.program;
ended.sequence = place.step >= program.duration(sequence, options);
units = program.units(options);
ended.cycle = true;
ended.(units{1}) = true;
ended.(units{2}) = ended.sequence;
ended.epoch = ended.sequence && place.sequence == numel(place.order);
training = strcmp(process, 'train');
net.kept.frequency = 1;
if training && ~strcmpi(options.trainmode, 'rtrain')
    net.kept.frequency = sequence.frequency;
end

[net, place] = program.step(net, place, sequences, options, training, ended);

if ended.pattern
    place.tss = place.tss + net.kept.frequency * net.pss;
    place.tce = place.tce + net.kept.frequency * net.pce;
end
net.tss = place.tss;
net.tce = place.tce;
place.step = place.step + 1;
if ended.sequence
    place.step = 1;
    place.sequence = place.sequence + 1;
end
if ended.epoch
    place.order = [];
    net.epochno = net.epochno + training;
end
net.kept.(process) = place;

net = add_to_logs(net, process, ended);
end
