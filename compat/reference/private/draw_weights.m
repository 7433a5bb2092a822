function net = draw_weights(net, keep_assigned)
%DRAW_WEIGHTS Starting weights from the seed. With KEEP_ASSIGNED, replace only what was drawn.
net = restore_links(net);
[net.kept.stream, net.kept.drawn_for] = deal(net.kept.first_stream, design_of(net));
for at = net.kept.weighted
    projection = net.pool(at(1)).proj(at(2));
    first = projection.sharers(:, 1);
    if isequal(at, first)
        shape = [net.pool(at(1)).nunits, net.pool(projection.from).nunits];
        [weight, net] = net.kept.program.weights(net, projection, shape, at(1));
        if ~isempty(projection.given) && (net.kept.keeps_given || projection.lrate == 0)
            weight(:) = projection.given;
        end
    else
        weight = net.pool(first(1)).proj(first(2)).drawn;
    end
    if ~keep_assigned || isequal(projection.weight, projection.drawn)
        net.pool(at(1)).proj(at(2)).weight = weight;
        net.pool(at(1)).proj(at(2)).shared = weight;
    end
    net.pool(at(1)).proj(at(2)).drawn = weight;
    net.pool(at(1)).proj(at(2)).last_wed = zeros(size(weight));
end
net = cut_links(forget_changes(net));
end
