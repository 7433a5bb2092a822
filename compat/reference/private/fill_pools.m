function net = fill_pools(net, type, field, values)
%FILL_POOLS Deal a pattern's values out to the pools of one type, in pool order.
for i = find(strcmp({net.pool.type}, type))
    count = net.pool(i).nunits;
    net.pool(i).(field) = values(1:count);
    net.pool(i).activation(net.pool(i).silenced) = 0;
    values = values(count + 1:end);
end
end
