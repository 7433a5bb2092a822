function score = output_error(pool, activation, target, options)
%OUTPUT_ERROR Compare a pool's activations with its targets, of which NaN is don't-care.
%   SCORE has each unit's TARGET after TMAX, whether it CARES, its ERROR and DELTA, and PSS and PCE.
cares = ~isnan(target);
if any(strcmp(pool.actfunction, {'logistic', 'softmax'}))
    cares = target >= 0;
end
if strcmp(pool.actfunction, 'logistic')
    [on, off] = deal(target == 1, target == 0);
    target(on) = options.tmax;
    target(off) = 1 - options.tmax;
end
miss = target - activation;
miss(~cares | abs(miss) < options.errmargin) = 0;
delta = back_through_units(pool, activation, miss);
[t, a] = deal(target(cares), activation(cares));
pce = 0;
if strcmp(pool.actfunction, 'logistic')
    a(pool.silenced(cares)) = logistic(-Inf);
    pce = -sum(t .* log(a) + (1 - t) .* log(1 - a));
    if strcmpi(options.errmeas, 'cee')
        delta = miss;
    end
elseif strcmp(pool.actfunction, 'softmax')
    pce = -sum(t(t > 0) .* log(a(t > 0)));
    delta = -activation * sum(t);
    delta(cares) = delta(cares) + t;
end
delta(pool.silenced) = 0;
score = struct('target', target, 'cares', cares, 'error', miss, 'delta', delta, ...
    'pss', sum(miss .^ 2), 'pce', pce);
end
