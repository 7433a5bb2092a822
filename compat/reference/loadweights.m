function loadweights(varargin)
%LOADWEIGHTS Read weights from a MAT-file, or from text. Momentum starts afresh.
global net
call = read_pairs(with_file(varargin), struct('file', ''));
file = find_file(call.file);
net = forget_changes(restore_links(net));
if strncmp(fileread(file), 'MATLAB', 6)
    contents = load('-mat', file);
    for entry = contents.wtstruct(:)'
        net.pool(entry.pooln).proj(entry.projn).weight = double(entry.weight);
    end
    net = cut_links(net);
    return
end
lines = read_words(file);
numbers = str2double([lines{:}]);
while ~isempty(numbers)
    [i, j] = deal(numbers(1), numbers(2));
    [receivers, senders] = size(net.pool(i).proj(j).weight);
    last = 2 + receivers * senders;
    net.pool(i).proj(j).weight = reshape(numbers(3:last), senders, receivers)';
    numbers = numbers(last + 1:end);
end
net = cut_links(net);
end
