function program = program_rbp()
%PROGRAM_RBP Back-propagation through time, with clamps and targets that come and go.
program = gradient_program();
program.trainopts = with_options(program.trainopts, 'nintervals', 7, 'nticks', 4, 'lrate', 0.05);
program.testopts = with_options(program.testopts, 'nintervals', [], 'nticks', []);
program.units = @(~) {'tick', 'pattern'};
program.duration = @(~, options) options.nintervals * options.nticks;
program.plan = @(net) net;
program.start = @(net) setfield(net, 'tickno', 0);
program.read = @read_timed_patterns;
program.take_writes = @take_writes;
program.step = @step;
end

function [net, place] = step(net, place, sequences, options, training, ended)
% PLACE.TICKS{T + 1} keeps what the backward pass needs of tick T.
events = sequences(net.patno).events;
if place.step == 1
    place.ticks = {tick_zero(net, events, options)};
    [place.pss, place.pce] = deal(0);
end
net.pool(1).target = -1;
net.tickno = place.step;
dt = 1 / options.nticks;
before = place.ticks{end};
present = before;
for i = 2:numel(net.pool)
    pool = net.pool(i);
    blank = zeros(1, pool.nunits);
    applying = @(kind, none) event_values(events, kind, i, net.tickno, options, blank + none);
    input = applying('soft', 0);
    for projection = pool.proj
        input = input + before(projection.from).sent * projection.weight';
    end
    present(i) = activate(pool, dt * input + (1 - dt) * before(i).netinput, applying('hard', NaN));

    [a, target] = deal(present(i).activation, applying('target', NaN));
    target(~present(i).free) = NaN;
    score = output_error(pool, a, target, options);
    [pool.target, pool.error, present(i).own] = deal(score.target, score.error, score.delta);
    if any(strcmp(pool.actfunction, {'logistic', 'softmax'}))
        pool.target(~score.cares) = -1;
    end
    [place.pss, place.pce] = deal(place.pss + score.pss, place.pce + score.pce);
    [pool.activation, pool.netinput] = deal(a, present(i).netinput);
    net.pool(i) = pool;
end
place.ticks{end + 1} = present;
[net.pss, net.pce] = deal(place.pss, place.pce);
if ended.pattern && training && options.lflag
    net = learn(pass_back(net, place.ticks, dt), options, ended);
end
end

function tick = tick_zero(net, events, options)
tick = struct('activation', 1, 'netinput', 0, 'free', false, 'own', 0, 'sent', 1, ...
    'sends_own', true, 'keeps_own', true);
for i = 2:numel(net.pool)
    pool = net.pool(i);
    bias = zeros(1, pool.nunits);
    for projection = pool.proj(strcmp({pool.proj.frompool}, net.pool(1).name))
        bias(:) = projection.weight;
    end
    tick(i) = activate(pool, bias, event_values(events, 'hard', i, 1, options, NaN(size(bias))));
end
end

function state = activate(pool, netinput, clamp)
held = ~isnan(clamp);
activation = activation_of(pool, netinput) * ~isempty(pool.proj);
activation(held) = clamp(held) .* ~pool.silenced(held);
if ~isempty(pool.proj)
    netinput(held) = netinput_giving(pool, clamp(held));
end
state = struct('activation', activation, 'netinput', netinput, 'free', ~held, 'own', 0 * netinput, ...
    'sent', activation, 'sends_own', true, 'keeps_own', true);
end

function netinput = netinput_giving(pool, activation)
limit = 15.935773;
logit = @(v) min(max(log(max(v, 0) ./ max(1 - v, 0)), -limit), limit);
switch pool.actfunction
    case 'logistic'
        netinput = logit(activation);
    case 'tanh'
        netinput = logit((1 + activation) / 2) / 2;
    case 'softmax'
        netinput = max(log(max(activation, 0)), -limit);
    otherwise
        netinput = activation;
end
end

function place = take_writes(net, place)
% What a script wrote to the pools replaces the tick's own values, and passes no error back.
if place.step == 1
    return
end
for i = 2:numel(net.pool)
    [pool, state] = deal(net.pool(i), place.ticks{end}(i));
    sent = pool.activation .* ~pool.silenced;
    state.sends_own = state.sends_own & sent == state.sent;
    state.keeps_own = state.keeps_own & pool.netinput == state.netinput;
    [state.sent, state.netinput] = deal(sent, pool.netinput);
    place.ticks{end}(i) = state;
end
end

function values = event_values(events, kind, i, tick, options, values)
for event = events(strcmp({events.kind}, kind) & [events.pool] == i)
    ticks = round([event.start, event.start + event.duration] * options.nticks);
    if ticks(1) < tick && tick <= ticks(2)
        values = event.values;
    end
end
end

function net = pass_back(net, ticks, dt)
later = cellfun(@(own) 0 * own, {ticks{end}.own}, 'UniformOutput', false);
for t = numel(ticks) - 1:-1:0
    present = ticks{t + 1};
    passed = num2cell(zeros(size(present)));
    for at = net.kept.weighted
        projection = net.pool(at(1)).proj(at(2));
        passed{projection.from} = passed{projection.from} + later{at(1)} * projection.weight;
    end
    for i = 2:numel(present)
        state = present(i);
        back = back_through_units(net.pool(i), state.activation, passed{i} .* state.sends_own);
        g = net.kept.frequency * state.own + dt * back + (1 - dt) * later{i} .* state.keeps_own;
        g = g .* state.free;
        for projection = net.pool(i).proj
            if t > 0
                net = add_wed(net, projection, dt * g' * ticks{t}(projection.from).sent);
            elseif projection.from == 1
                net = add_wed(net, projection, g');
            end
        end
        later{i} = g;
    end
end
end
