function program = program_iac()
%PROGRAM_IAC Interactive activation and competition.
program = settling_program();
program.testopts = with_options(program.testopts, 'max', 1, 'min', -0.2, 'rest', -0.1, ...
    'decay', 0.1, 'alpha', 0.1, 'gamma', 0.1, 'estr', 0.1, 'actfunction', 'standard');
program.vectors = {'activation', 'netinput', 'excitation', 'inhibition'};
program.logged = {'cycleno'};
program.resting = @(options) options.rest;
program.refresh = @refresh;
program.cycle = @cycle;
end

function net = refresh(net, changed)
if net.cycleno == 0 && any(strcmp(changed, 'rest'))
    net = set_vector(net, 'activation', repmat(net.testopts.rest, 1, sum([net.pool.nunits])));
end
end

function net = cycle(net)
o = net.testopts;
[weights, bias] = all_weights(net);
alive = ~[net.pool(2:end).silenced];
a = [net.pool(2:end).activation] .* alive;
external = o.estr * [net.pool(2:end).extinput];
excites = [net.pool(2:end).extinput] > 0;
excitation = o.alpha * (max(a, 0) * max(weights, 0)' + max(bias, 0)) + external .* excites;
inhibition = o.gamma * (max(a, 0) * min(weights, 0)' + min(bias, 0)) + external .* ~excites;
netinput = excitation + inhibition;
if strcmpi(o.actfunction, 'grossberg')
    change = excitation .* (o.max - a) + inhibition .* (a - o.min);
else
    change = max(netinput, 0) .* (o.max - a) + min(netinput, 0) .* (a - o.min);
end
a = a + change - o.decay * (a - o.rest);
net = set_vector(net, 'activation', min(max(a, o.min), o.max) .* alive);
net = set_vector(net, 'netinput', netinput);
net = set_vector(net, 'excitation', excitation);
net = set_vector(net, 'inhibition', inhibition);
net.cycleno = net.cycleno + 1;
end
