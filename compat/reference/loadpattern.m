function loadpattern(varargin)
%LOADPATTERN Read a pattern file, for training, testing or both.
global net
call = read_pairs(with_file(varargin), struct('file', '', 'setname', '', 'usefor', 'both'));
if isempty(call.setname)
    [~, call.setname] = fileparts(call.file);
    others = struct('train', net.testopts.testset, 'test', net.trainopts.trainset, 'both', '');
    if strcmp(call.setname, others.(lower(call.usefor)))
        call.setname = [call.setname '_' lower(call.usefor)];
    end
end
sequences = net.kept.program.read(net, read_words(find_file(call.file)));
for k = 1:numel(sequences)
    parts = [strsplit(sequences(k).name, '=frequency='), {'1'}];
    [sequences(k).name, sequences(k).frequency] = deal(parts{1}, str2double(parts{2}));
end
net.kept.loads = net.kept.loads + 1;
slot = find([strcmp({net.kept.sets.name}, call.setname), true], 1);
net.kept.sets(slot) = struct('name', call.setname, 'id', net.kept.loads, 'sequences', sequences);
if ~strcmpi(call.usefor, 'test')
    net.trainopts.trainset = call.setname;
end
if ~strcmpi(call.usefor, 'train')
    net.testopts.testset = call.setname;
end
end
