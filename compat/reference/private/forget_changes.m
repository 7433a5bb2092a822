function net = forget_changes(net)
%FORGET_CHANGES Clear the gradients, the momentum and all else that an optimizer remembers.
for at = net.kept.weighted
    weight = net.pool(at(1)).proj(at(2)).weight;
    for name = {'wed', 'dweight', 'mean', 'square'}
        net.pool(at(1)).proj(at(2)).(name{1}) = zeros(size(weight));
    end
    net.pool(at(1)).proj(at(2)).gain = ones(size(weight));
end
[net.kept.adam_updates, net.kept.trail] = deal(0, {});
end
