function net = note_options_set(net, names)
%NOTE_OPTIONS_SET Remember which training options were set: the defaults of the others may move.
net.kept.options_set = [net.kept.options_set, names];
if isfield(net.trainopts, 'optimizer') && ~any(strcmp(net.kept.options_set, 'lrate'))
    net.trainopts.lrate = net.kept.program.trainopts.lrate;
    if strcmpi(net.trainopts.optimizer, 'adam')
        net.trainopts.lrate = 0.001;
    end
end
end
