function net = build_network(described)
%BUILD_NETWORK Fill out a description. What is not PDPTool's own goes under NET.KEPT.
net = read_fields(described, struct('name', '', 'type', 'bp', 'pool', [], ...
    'trainopts', struct(), 'testopts', struct()));
net.type = lower(net.type);
program = feval(['program_' net.type]);
options_set = lower(fieldnames(net.trainopts))';
net.trainopts = read_fields(net.trainopts, program.trainopts);
net.testopts = read_fields(net.testopts, program.testopts);

blank = struct('name', '', 'type', 'hidden', 'nunits', 0, 'unames', [], 'proj', [], ...
    'actfunction', 'logistic', 'positions', [], 'actnoise', 0, 'netnoise', 0, ...
    'testactnoise', 0, 'testnetnoise', 0);
net.pool = read_each(net.pool, blank);
blank = struct('frompool', '', 'constraint_type', 'random', 'constraint', 0, 'lrate', NaN, ...
    'weight', [], 'mask', [], 'density', []);
kept = struct('program', program, 'weighted', zeros(2, 0), 'loads', 0, 'logs', {{}}, ...
    'lesions', {{}}, 'lesions_made', 0, ...
    'is_new', true, 'keeps_given', true, 'sets', struct('name', {}, 'id', {}, 'sequences', {}));
for i = 1:numel(net.pool)
    net.pool(i).unames = as_words(net.pool(i).unames);
    projections = read_each(net.pool(i).proj, blank);
    for j = 1:numel(projections)
        from = projections(j).frompool;
        if ischar(from)
            from = find(strcmpi({net.pool.name}, from));
        end
        projections(j).from = from;
        [projections(j).live, projections(j).intact] = deal(true, struct());
        projections(j).given = projections(j).weight;
        projections(j).frompool = net.pool(from).name;
        if ~strcmp(projections(j).constraint_type, 'copyback')
            kept.weighted(:, end + 1) = [i; j];
        end
    end
    net.pool(i).proj = projections;
end
net.kept = kept;
net.kept.options_set = {};
net = note_options_set(net, options_set);
net = link_projections(net);
net = program.plan(net);
end

function values = read_fields(given, values)
pairs = [fieldnames(given), struct2cell(given)]';
pairs = pairs(:, ~cellfun(@isempty, pairs(2, :)));
values = read_pairs(pairs(:)', values);
end

function items = read_each(given, blank)
if ~iscell(given)
    given = num2cell(given);
end
items = repmat(blank, 1, 0);
for k = 1:numel(given)
    items(k) = read_fields(given{k}, blank);
end
end

function net = link_projections(net)
% Each projection lists the [pool; projection] of all that share its weights, itself included.
for at = net.kept.weighted
    this = net.pool(at(1)).proj(at(2));
    sharers = zeros(2, 0);
    for other = net.kept.weighted
        that = net.pool(other(1)).proj(other(2));
        both_linked = all(strcmp({this.constraint_type, that.constraint_type}, 'linked'));
        if isequal(at, other) || (both_linked && isequal(this.constraint, that.constraint))
            sharers(:, end + 1) = other;
            this.lrate = max(this.lrate, that.lrate);
        end
    end
    net.pool(at(1)).proj(at(2)).sharers = sharers;
    net.pool(at(1)).proj(at(2)).lrate = this.lrate;
end
end
