function net = take_assignments(net)
%TAKE_ASSIGNMENTS Act on the weights, masks and unit types that a script has assigned to NET.
for at = net.kept.weighted
    projection = net.pool(at(1)).proj(at(2));
    if ~isequal(projection.weight, projection.shared)
        for other = projection.sharers
            net.pool(other(1)).proj(other(2)).weight = projection.weight;
            net.pool(other(1)).proj(other(2)).shared = projection.weight;
        end
    end
end
if net.kept.trained || net.kept.program.settles || isequal(design_of(net), net.kept.drawn_for)
    net = cut_links(restore_links(net));
else
    net = draw_weights(net, true);
end
end
