function net = cut_links(net)
%CUT_LINKS Apply the masks and lesions to an intact network, and keep what RESTORE_LINKS needs.
for at = net.kept.weighted
    p = net.pool(at(1)).proj(at(2));
    p.live = mask_of(net, p);
    for other = p.sharers
        receiver = net.pool(other(1));
        p.live = p.live & ~all_cut(net, receiver.name, receiver.proj(other(2)).frompool);
    end
    for name = {'weight', 'shared', 'dweight', 'wed', 'last_wed', 'mean', 'square'}
        p.intact.(name{1}) = p.(name{1});
        p.(name{1})(~p.live) = 0;
    end
    net.pool(at(1)).proj(at(2)) = p;
end
for i = 1:numel(net.pool)
    net.pool(i).silenced = false(1, net.pool(i).nunits) | all_cut(net, net.pool(i).name, '');
end
end

function cut = all_cut(net, pool, frompool)
cut = false;
for each = net.kept.lesions
    if strcmp(each{1}.pool, pool) && strcmp(each{1}.frompool, frompool)
        cut = cut | each{1}.cut;
    end
end
end
