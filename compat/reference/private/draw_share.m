function chosen = draw_share(among, fraction, seed)
%DRAW_SHARE That share of the true elements: the first in RNG(SEED); RANDPERM(N).
places = find(among);
[~, order] = sort(draw(struct('kept', struct('stream', seeded_stream(seed))), 1, numel(places)));
chosen = false(size(among));
chosen(places(order(1:floor(fraction * numel(places) + 0.5)))) = true;
end
