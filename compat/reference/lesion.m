function made = lesion(varargin)
%LESION Silence some of a pool's units, or cut some of the links that reach it from FROMPOOL.
global net
if mod(nargin, 2) == 1
    varargin = [{'pool'}, varargin];
end
call = read_pairs(varargin, struct('pool', '', 'units', '', 'frompool', '', 'links', [], ...
    'fraction', [], 'seed', []));
pool = net.pool(pool_number(net, call.pool));
made = struct('pool', pool.name, 'frompool', '', 'number', net.kept.lesions_made + 1);
cut = true(1, pool.nunits);
if ~isempty(call.frompool)
    projection = pool.proj([pool.proj.from] == pool_number(net, call.frompool));
    [made.frompool, cut] = deal(projection.frompool, mask_of(net, projection));
end
if isnumeric(call.units) || islogical(call.units)
    cut(:) = false;
    cut(call.units) = true;
elseif ~isempty(call.units)
    cut = ismember(lower(pool.unames), lower(cellstr(call.units)));
elseif ~isempty(call.links)
    cut = logical(call.links);
elseif ~isempty(call.fraction)
    if isempty(call.seed)
        call.seed = new_seed();
    end
    cut = draw_share(cut, call.fraction, call.seed);
end
net.kept.lesions_made = made.number;
net.kept.lesions{end + 1} = setfield(made, 'cut', cut);
net = cut_links(restore_links(net));
end

function i = pool_number(net, i)
if ischar(i)
    i = find(strcmpi({net.pool.name}, i));
end
end
