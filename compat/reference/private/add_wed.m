function net = add_wed(net, projection, change)
%ADD_WED Add to the WED of a projection, and of those linked to it, but not where it cannot learn.
if projection.lrate ~= 0
    for at = projection.sharers
        wed = net.pool(at(1)).proj(at(2)).wed;
        net.pool(at(1)).proj(at(2)).wed = wed + change .* projection.live;
    end
end
end
