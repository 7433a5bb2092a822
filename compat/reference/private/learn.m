function net = learn(net, options, ended)
%LEARN Count this step and, if LGRAIN and LGRAINSIZE say so, change the weights by their WED.
net.kept.since_update = net.kept.since_update + ended.(lower(options.lgrain));
if ~ended.(lower(options.lgrain)) || net.kept.since_update < options.lgrainsize
    return
end
[net.kept.since_update, net.kept.trail] = deal(0, {});
wed = all_learning(net, 'wed');
if options.follow
    net.gcor = cosine(wed, all_learning(net, 'last_wed'));
end
net.kept.adam_updates = net.kept.adam_updates + strcmpi(options.optimizer, 'adam');
for at = net.kept.weighted
    p = net.pool(at(1)).proj(at(2));
    if p.lrate == 0
        continue
    end
    [p, descent] = optimize(p, options, net.kept.adam_updates, norm(wed));
    p.dweight = (descent - options.wdecay * p.weight) .* p.live;
    p.weight = p.weight + p.dweight;
    if strcmp(p.constraint_type, 'prandom')
        p.weight = max(p.weight, 0);
    elseif strcmp(p.constraint_type, 'nrandom')
        p.weight = min(p.weight, 0);
    end
    p.shared = p.weight;
    if options.follow
        p.last_wed = p.wed;
    end
    p.wed(:) = 0;
    net.pool(at(1)).proj(at(2)) = p;
end
end

function values = all_learning(net, field)
% One field of all the weights that learn, with linked ones counted once.
values = [];
for at = net.kept.weighted
    p = net.pool(at(1)).proj(at(2));
    if p.lrate ~= 0 && isequal(at, p.sharers(:, 1))
        values = [values; p.(field)(:)];
    end
end
end

function [p, descent] = optimize(p, options, updates, wed_length)
% The change in a projection's weights, apart from their decay.
lrate = learning_rate(p, options);
switch lower(options.optimizer)
    case 'adam'
        p.mean = options.momentum * p.mean + (1 - options.momentum) * p.wed;
        p.square = 0.999 * p.square + 0.001 * p.wed .^ 2;
        mean = p.mean / (1 - options.momentum ^ updates);
        descent = lrate * mean ./ (sqrt(p.square / (1 - 0.999 ^ updates)) + 1e-8);
        return
    case 'dbd'
        agreement = p.wed .* p.dweight;
        p.gain(agreement > 0) = p.gain(agreement > 0) + 0.1;
        p.gain(agreement < 0) = p.gain(agreement < 0) * 0.9;
        lrate = lrate * p.gain;
    case 'dougs'
        lrate = lrate / max(1, wed_length);
end
descent = lrate .* p.wed + options.momentum * p.dweight;
end
