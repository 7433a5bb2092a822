function design = design_of(net)
%DESIGN_OF The fields that starting weights depend on.
design = {net.pool.actfunction};
for at = net.kept.weighted
    projection = net.pool(at(1)).proj(at(2));
    design = [design, {projection.mask, projection.density}];
end
end
