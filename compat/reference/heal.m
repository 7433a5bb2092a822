function heal(healed)
%HEAL Undo what LESION gave or, with no argument, every lesion.
global net
numbers = cellfun(@(each) each.number, net.kept.lesions);
if nargin > 0
    net.kept.lesions(ismember(numbers, [healed.number])) = [];
else
    net.kept.lesions = {};
end
net = cut_links(restore_links(net));
end
