function net = learn(net, options, ended)
%LEARN Count this step and, if LGRAIN and LGRAINSIZE say so, change the weights by their WED.
net.kept.since_update = net.kept.since_update + ended.(lower(options.lgrain));
if ~ended.(lower(options.lgrain)) || net.kept.since_update < options.lgrainsize
    return
end
[net.kept.since_update, net.kept.trail] = deal(0, {});
wed = whole_wed(net);
if options.follow
    net.gcor = cosine(wed, net.kept.last_wed);
    net.kept.last_wed = wed;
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
    p.wed(:) = 0;
    net.pool(at(1)).proj(at(2)) = p;
end
end

function wed = whole_wed(net)
% Of all the weights that learn, with linked ones counted once.
wed = [];
for at = net.kept.weighted
    p = net.pool(at(1)).proj(at(2));
    if p.lrate ~= 0 && isequal(at, p.sharers(:, 1))
        wed = [wed; p.wed(:)];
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
