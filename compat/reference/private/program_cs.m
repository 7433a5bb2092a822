function program = program_cs()
%PROGRAM_CS Constraint satisfaction, with schema or Boltzmann units.
program = settling_program();
program.testopts = with_options(program.testopts, 'nupdates', 100, 'istr', 1, 'estr', 1, ...
    'clamp', 0, 'actfunction', 'schema', 'annealsched', [0 1]);
program.vectors = {'activation', 'netinput'};
program.logged = {'cycleno', 'goodness'};
program.resting = @(~) 0;
program.refresh = @refresh;
program.cycle = @cycle;
end

function net = refresh(net, ~)
o = net.testopts;
[weights, bias] = all_weights(net);
a = [net.pool(2:end).activation] .* ~[net.pool(2:end).silenced];
net.goodness = a * weights * a' / 2 + bias * a';
if ~o.clamp
    net.goodness = o.istr * net.goodness + o.estr * [net.pool(2:end).extinput] * a';
end
if net.cycleno == 0
    net.temperature = scheduled(o.annealsched, 0);
end
end

function temperature = scheduled(schedule, time)
temperature = schedule(1, 2);
if size(schedule, 1) > 1 && time > schedule(1, 1)
    temperature = interp1(schedule(:, 1), schedule(:, 2), min(time, schedule(end, 1)));
end
end

function net = cycle(net)
o = net.testopts;
[weights, bias] = all_weights(net);
a = [net.pool(2:end).activation];
netinput = [net.pool(2:end).netinput];
external = [net.pool(2:end).extinput];
net.temperature = scheduled(o.annealsched, net.cycleno);
clamped = o.clamp & external ~= 0;
a(clamped) = external(clamped) > 0;
silenced = [net.pool(2:end).silenced];
a(silenced) = 0;
for update = 1:o.nupdates
    [uniform, net] = draw(net, 1, 1);
    i = floor(uniform * numel(a)) + 1;
    if clamped(i) || silenced(i)
        continue
    end
    netinput(i) = o.istr * (weights(i, :) * a' + bias(i)) + o.estr * external(i);
    if strcmpi(o.actfunction, 'boltzmann')
        [uniform, net] = draw(net, 1, 1);
        a(i) = uniform < chance_of_firing(netinput(i), net.temperature);
    else
        change = max(netinput(i), 0) * (1 - a(i)) + min(netinput(i), 0) * a(i);
        a(i) = min(max(a(i) + change, 0), 1);
    end
end
net = set_vector(set_vector(net, 'activation', a), 'netinput', netinput);
net.cycleno = net.cycleno + 1;
net = refresh(net);
end
