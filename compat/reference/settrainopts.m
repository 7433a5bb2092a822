function settrainopts(varargin)
%SETTRAINOPTS Set training options, given as name-value pairs.
global net
[net.trainopts, given] = read_pairs(varargin, net.trainopts);
net = note_options_set(net, given);
if any(strcmp(given, 'wrange')) && ~net.kept.trained
    net = draw_weights(net, true);
end
end
