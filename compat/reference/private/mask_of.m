function mask = mask_of(net, projection)
%MASK_OF Which of a projection's links exist. Linked projections have only those that all have.
first = projection.sharers(:, 1);
mask = true(net.pool(first(1)).nunits, net.pool(projection.from).nunits);
own_seed = net.seed + 1000003 * (1000 * (first(1) - 1) + net.pool(first(1)).proj(first(2)).from - 1);
for at = projection.sharers
    sharer = net.pool(at(1)).proj(at(2));
    if ~isempty(sharer.mask)
        mask = mask & sharer.mask;
    elseif ~isempty(sharer.density)
        mask = mask & draw_share(true(size(mask)), sharer.density, mod(own_seed, 2^32));
    end
end
end
