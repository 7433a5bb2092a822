function [net, deltas, has_target] = score_outputs(net, targets, options)
%SCORE_OUTPUTS Set PSS, PCE and the pools' targets and own errors. DELTAS has a row for each pool.
net = fill_pools(net, 'output', 'target', targets);
[net.pss, net.pce, has_target] = deal(0, 0, false);
deltas = arrayfun(@(pool) zeros(1, pool.nunits), net.pool, 'UniformOutput', false);
for i = net.kept.computed
    pool = net.pool(i);
    pool.error(:) = 0;
    if strcmp(pool.type, 'output')
        score = output_error(pool, pool.activation, pool.target, options);
        [pool.target, pool.error, deltas{i}] = deal(score.target, score.error, score.delta);
        [net.pss, net.pce] = deal(net.pss + score.pss, net.pce + score.pce);
        has_target = has_target || any(score.cares);
    end
    net.pool(i) = pool;
end
end
