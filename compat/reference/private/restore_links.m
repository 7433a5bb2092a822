function net = restore_links(net)
%RESTORE_LINKS Give cut links back all that they had, until CUT_LINKS is called again.
for at = net.kept.weighted
    p = net.pool(at(1)).proj(at(2));
    for name = fieldnames(p.intact)'
        p.(name{1})(~p.live) = p.intact.(name{1})(~p.live);
    end
    [p.live, p.intact] = deal(true, struct());
    net.pool(at(1)).proj(at(2)) = p;
end
end
