function pdprecord(script, output, folder)
%PDPRECORD Run a PDPTool script, and save its numbers for "pdptool parity --recorded".
%   PDPRECORD('experiment.m') saves experiment.parity.mat in the current folder. PDPTool must be
%   on the path. No toolbox is needed.
%
%   PDPRECORD(SCRIPT, OUTPUT) names the recording, which must not exist yet.
%
%   The script runs in a temporary copy of its folder. PDPRECORD(SCRIPT, OUTPUT, FOLDER) copies
%   FOLDER instead, for a script that reads ../data. With FOLDER false, it runs where it is.
%
%   The script's commands are watched, not changed. After it has ended, each training run is
%   traced again in short stretches, so expect it to take twice as long as usual.
[home, name] = fileparts(char(script));
script = fullfile(absolute(home), [name '.m']);
if nargin < 2
    output = [name '.parity.mat'];
end
[home, name, ending] = fileparts(char(output));
output = fullfile(absolute(home), [name ending]);
if nargin < 3
    folder = fileparts(script);
end
assert(~exist(output, 'file'), '%s exists already. Give the recording another name.', output);
assert(exist(script, 'file') > 0, 'There is no script %s.', script);
assert(exist('runprocess') > 0, 'There is no runprocess on the path. Add PDPTool''s folders.');

recording = struct('format', 'pdptool-py parity recording', 'version', 1, ...
    'reference', exist('pdpreference', 'file') > 0, 'host', host(), ...
    'script', read_bytes(script), 'fields', {field_names()});
scratch = tempname();
mkdir(scratch);
[start, saved_path, saved_warnings] = deal(pwd(), path(), warning());
tidy = onCleanup(@() tidy_up(scratch, start, saved_path, saved_warnings));
if ~isequal(folder, false)
    folder = absolute(char(folder));
    assert(strncmp(script, folder, numel(folder)), 'The script is not inside %s.', folder);
    copyfile(folder, fullfile(scratch, 'copy'));
    script = fullfile(scratch, 'copy', script(numel(folder) + 1:end));
end

watch_commands(fullfile(scratch, 'watchers'));
cd(fileparts(script));
recording.failure = run_script(script);
memory('set', 'inside', 'pdprecord');
recording.logs = read_logs();
recording.events = memory('get', 'events');
if ~recording.reference
    recording.events = retrace_runs(recording.events, recording.logs);
end
recording.events = cellfun(@(event) rmfield(event, 'replay'), recording.events, ...
    'UniformOutput', false);
recording.draws = memory('get', 'draws');
recording.net = memory('get', 'net');
save(output, '-struct', 'recording', '-v7');
end

function failure = run_script(script)
failure = '';
setappdata(0, 'pdprecord_script', script);
runner = 'run';
if in_octave()
    runner = 'source';
end
try
    evalin('base', [runner '(getappdata(0, ''pdprecord_script''))']);
catch problem
    if ~strcmp(problem.identifier, 'pdprecord:exit')
        failure = problem.message;
        for frame = problem.stack(:)'
            [home, name] = fileparts(frame.file);
            ours = strcmp(home, memory('get', 'watchers')) || strcmp(name, 'pdprecord');
            ours = ours || any(strcmp(name, {'', 'run', '_pyeval', 'record_in_octave'}));
            if ~ours && frame.line > 0
                failure = sprintf('%s\n  in %s.m, line %d', failure, name, frame.line);
            end
        end
    end
end
end

function tidy_up(scratch, start, saved_path, saved_warnings)
cd(start);
path(saved_path);
warning(saved_warnings);
if in_octave()
    confirm_recursive_rmdir(false, 'local');
end
[~] = rmdir(scratch, 's');
for name = {'pdprecord_call', 'pdprecord_stretch', 'pdprecord_script'}
    if isappdata(0, name{1})
        rmappdata(0, name{1});
    end
end
memory('clear');
end

function value = memory(action, name, value)
% What has been recorded so far. Locked, so that a script's "clear all" leaves it alone.
persistent kept
switch action
    case 'get'
        value = kept.(name);
    case 'set'
        kept.(name) = value;
    case 'add'
        kept.(name){end + 1} = value;
    case 'start'
        mlock();
        kept = struct('inside', '', 'events', {{}}, 'draws', {{}}, 'logs', {{}}, 'net', [], ...
            'setup', 0);
    case 'clear'
        kept = [];
        munlock();
end
end

%% Watching the script

function watch_commands(watchers)
% Put a function of each command's name ahead of it on the path.
memory('start');
memory('set', 'watchers', watchers);
mkdir(watchers);
names = {'runprocess', 'loadscript', 'loadpattern', 'settrainopts', 'setoutputlog', 'reset', ...
    'newstart', 'setseed', 'rand', 'randn', 'randi', 'randperm', 'addpath', 'exit', 'quit'};
for name = names(cellfun(@(name) exist(name) > 0, names))
    if exist(which(name{1}), 'file')
        commands.(name{1}) = str2func(name{1});
    else
        commands.(name{1}) = @(varargin) builtin(name{1}, varargin{:});
    end
    file = fopen(fullfile(watchers, [name{1} '.m']), 'w');
    fprintf(file, ['function varargout = %s(varargin)\n' ...
        'varargout = feval(getappdata(0, ''pdprecord_call''), ''%s'', varargin, nargout);\n' ...
        'end\n'], name{1}, name{1});
    fclose(file);
end
memory('set', 'commands', commands);
setappdata(0, 'pdprecord_call', @on_call);
warning('off', 'MATLAB:dispatcher:nameConflict');
warning('off', 'Octave:shadowed-function');
addpath(watchers);
end

function results = on_call(name, inputs, noutputs)
inside = memory('get', 'inside');
memory('set', 'inside', name);
leave = onCleanup(@() memory('set', 'inside', inside));
switch name
    case {'exit', 'quit'}
        error('pdprecord:exit', 'The script has ended.');
    case 'addpath'
        results = call(name, inputs, noutputs);
        call('addpath', {memory('get', 'watchers')}, 0);
    case {'rand', 'randn', 'randi', 'randperm'}
        sets_state = ~isempty(inputs) && ischar(inputs{1});
        results = call(name, inputs, max(noutputs, ~sets_state));
        if ~sets_state
            note_draw(name, results{1}, inside);
        end
    otherwise
        if isempty(inside)
            results = record_command(name, inputs, noutputs);
        else
            % A draw that PDPTool makes by way of another command is still the outer one's.
            memory('set', 'inside', inside);
            results = call(name, inputs, noutputs);
        end
end
end

function results = call(name, inputs, noutputs)
commands = memory('get', 'commands');
results = cell(1, noutputs);
if noutputs == 0
    feval(commands.(name), inputs{:});
else
    [results{:}] = feval(commands.(name), inputs{:});
end
end

function note_draw(name, numbers, inside)
if isempty(inside)
    memory('add', 'draws', struct('command', name, 'numbers', double(numbers)));
elseif strcmp(inside, 'runprocess') && isvector(numbers) && numel(numbers) > 1
    % Training shuffles its patterns by randperm, or by sorting random numbers.
    if ~strcmp(name, 'randperm')
        [~, numbers] = sort(numbers);
    end
    memory('add', 'orders', numbers);
end
end

function results = record_command(name, inputs, noutputs)
memory('set', 'stretches', {});
memory('set', 'orders', {});
if strcmp(name, 'runprocess') && exist('pdpreference', 'file')
    pdpreference('update');
end
event = struct('command', name, 'before', snapshot(), 'replay', []);
if strcmp(name, 'runprocess')
    event.replay = struct('inputs', {inputs}, 'world', save_world(), ...
        'setup', memory('get', 'setup'));
    % The reference reports its stretches as it goes, and need not be traced again.
    setappdata(0, 'pdprecord_stretch', struct('stretch', stretch_length(event.before), ...
        'keep', @(patterns) memory('add', 'stretches', stretch(patterns))));
else
    memory('set', 'setup', memory('get', 'setup') + 1);
end
results = call(name, inputs, noutputs);
event.after = snapshot();
event.stretches = memory('get', 'stretches');
event.orders = memory('get', 'orders');
memory('add', 'events', event);

if strcmp(name, 'loadscript')
    evalin('base', 'global net');
    if isempty(memory('get', 'net'))
        memory('set', 'net', plain_data(current_network(), 6));
    end
elseif strcmp(name, 'setoutputlog')
    at = [find(strcmpi(inputs, 'file'), 1) + 1, 1];
    [home, stem, ending] = fileparts(inputs{at(1)});
    entry = struct('name', inputs{at(1)}, 'path', fullfile(absolute(home), [stem ending]));
    memory('add', 'logs', entry);
end
end

function logs = read_logs()
if in_octave()
    arrayfun(@fflush, fopen('all'));
end
logs = memory('get', 'logs');
for k = 1:numel(logs)
    logs{k}.bytes = read_bytes(logs{k}.path);
end
end

%% Reading the network, whichever of the expected fields it has

function names = field_names()
names = {'weight', 'dweight', 'wed', 'activation', 'netinput', 'error', 'delta', 'target', ...
    'epochno', 'patno', 'seed', 'tss', 'pss', 'tce', 'pce', 'gcor', ...
    'ndp', 'nvl', 'vcor', 'tickno', 'cycleno', 'goodness', 'temperature', ...
    'extinput', 'excitation', 'inhibition'};
end

function network = current_network()
global net
network = net;
end

function state = snapshot()
% Each row of INDEX is pool, projection, field, rows, columns. NUMBERS has them end to end.
network = current_network();
[index, numbers] = take_fields(network, 0, 0);
state = struct('cpname', '');
if has(network, 'cpname') && ischar(network.cpname)
    state.cpname = network.cpname;
end
if has(network, 'pool')
    for i = 1:numel(network.pool)
        pool = network.pool(i);
        [rows, values] = take_fields(pool, i, 0);
        [index, numbers] = deal([index; rows], [numbers, values]);
        if has(pool, 'proj')
            for j = 1:numel(pool.proj)
                [rows, values] = take_fields(pool.proj(j), i, j);
                [index, numbers] = deal([index; rows], [numbers, values]);
            end
        end
    end
    if ~any(index(:, 3) == 1)
        for entry = saved_weights()
            index(end + 1, :) = [entry.pooln, entry.projn, 1, size(entry.weight)];
            numbers{end + 1} = double(entry.weight(:));
        end
    end
end
state.index = index;
state.numbers = vertcat(numbers{:});
end

function [index, numbers] = take_fields(holder, i, j)
names = field_names();
index = zeros(0, 5);
numbers = {};
for code = find(isfield(holder, names))
    value = holder.(names{code});
    if (isnumeric(value) || islogical(value)) && ~isempty(value) && ismatrix(value)
        index(end + 1, :) = [i, j, code, size(value)];
        numbers{end + 1} = full(double(value(:)));
    end
end
end

function found = has(holder, name)
found = isstruct(holder) && isscalar(holder) && isfield(holder, name);
end

function entries = saved_weights()
% The weights are not where we expect them, so ask PDPTool to write them out.
file = fullfile(memory('get', 'watchers'), 'weights.mat');
try
    saveweights(file);
    contents = load(file);
    entries = contents.wtstruct(:)';
catch
    entries = [];
end
end

function value = plain_data(value, depth)
% The value, with the name of its class in place of anything that is not plain data.
if depth > 0 && isstruct(value)
    for k = 1:numel(value)
        for name = fieldnames(value)'
            value(k).(name{1}) = plain_data(value(k).(name{1}), depth - 1);
        end
    end
elseif depth > 0 && iscell(value)
    value = cellfun(@(item) plain_data(item, depth - 1), value, 'UniformOutput', false);
elseif ~(isnumeric(value) || islogical(value) || ischar(value))
    value = class(value);
end
end

function patterns = stretch_length(state)
% Longer for a large network, whose states take much room.
patterns = min(max(round(numel(state.numbers) / 150), 200), 1000);
end

function entry = stretch(patterns)
% One of the states that a run passes every PATTERNS patterns or, if that is 0, at an epoch's end.
entry = snapshot();
entry.patterns = patterns;
end

function numbers = numbers_of(state, field)
wanted = state.index(:, 3) == find(strcmp(field_names(), field));
parts = mat2cell(state.numbers(:), state.index(:, 4) .* state.index(:, 5), 1);
numbers = vertcat(parts{wanted});
end

%% Tracing each training run again, in stretches

function events = retrace_runs(events, logs)
% Stretches are kept only if they end in the very weights that the script's own call gave.
ending = save_world();
setup = NaN;
for k = find(cellfun(@(event) ~isempty(event.replay), events))
    event = events{k};
    epochs = numbers_of(event.after, 'epochno') - numbers_of(event.before, 'epochno');
    if ~(isscalar(epochs) && epochs > 0)
        continue
    end
    if event.replay.setup ~= setup
        setup = event.replay.setup;
        ways = {'patterns', 'nepochs', 'step'};
    end
    while ~isempty(ways) && isempty(events{k}.stretches)
        if epochs == 1 && ~strcmp(ways{1}, 'patterns')
            break
        end
        try
            rewind(event.replay.world, logs);
            events{k}.stretches = retrace(event, epochs, ways{1});
        catch
            ways(1) = [];
        end
    end
end
restore_world(ending);
for k = 1:numel(logs)
    if ~isequal(read_bytes(logs{k}.path), logs{k}.bytes)
        file = fopen(logs{k}.path, 'w');
        fwrite(file, logs{k}.bytes);
        fclose(file);
    end
end
end

function rewind(world, logs)
restore_world(world);
for k = 1:numel(logs)
    try
        call('setoutputlog', {'file', logs{k}.name, 'status', 'off'}, 0);
    catch
        % A log that stays on only gains rows, and it is put back afterwards.
    end
end
call('settrainopts', {'nepochs', 1}, 0);
end

function stretches = retrace(event, epochs, way)
inputs = event.replay.inputs;
inputs(find(strcmpi(inputs, 'nepochs')) + 1) = {1};
one_epoch = inputs;
if ~strcmp(way, 'nepochs')
    one_epoch = stepping(inputs, 'epoch', 1);
end
patterns = stretch_length(event.before);
stretches = {};
for epochno = numbers_of(event.before, 'epochno') + (1:epochs)
    while strcmp(way, 'patterns')
        behind = save_world();
        call('runprocess', stepping(inputs, 'pattern', patterns), 0);
        entry = stretch(patterns);
        if numbers_of(entry, 'epochno') >= epochno
            assert(~isempty(stretches), 'A whole epoch is short enough.');
            ahead = save_world();
            restore_world(behind);
            break
        end
        assert(isempty(stretches) || ~isequaln(entry, stretches{end}), 'Nothing moves.');
        stretches{end + 1} = entry;
    end
    call('runprocess', one_epoch, 0);
    stretches{end + 1} = stretch(0);
    assert(numbers_of(stretches{end}, 'epochno') == epochno, 'That was not one epoch.');
    if strcmp(way, 'patterns') && epochno < numbers_of(event.after, 'epochno')
        stretches{end + 1} = entry;
        restore_world(ahead);
    end
end
assert(isequal(numbers_of(stretches{end}, 'weight'), numbers_of(event.after, 'weight')), ...
    'The stretches went another way.');
end

function inputs = stepping(inputs, granularity, count)
for name = {'mode', 'granularity', 'count'}
    at = find(strcmpi(inputs, name{1}));
    inputs([at, at + 1]) = [];
end
inputs = [inputs, {'mode', 'step', 'granularity', granularity, 'count', count}];
end

function world = save_world()
world.names = who('global');
world.values = cellfun(@get_global, world.names, 'UniformOutput', false);
if in_octave()
    world.random = {builtin('rand', 'twister'), builtin('randn', 'twister')};
else
    world.random = rng();
end
end

function restore_world(world)
cellfun(@set_global, world.names, world.values);
if iscell(world.random)
    builtin('rand', 'twister', world.random{1});
    builtin('randn', 'twister', world.random{2});
else
    rng(world.random);
end
end

function pdprecord_value = get_global(pdprecord_name)
eval(['global ' pdprecord_name '; pdprecord_value = ' pdprecord_name ';']);
end

function set_global(pdprecord_name, pdprecord_value)
eval(['global ' pdprecord_name '; ' pdprecord_name ' = pdprecord_value;']);
end

%% Files

function folder = absolute(folder)
if isempty(folder)
    folder = '.';
end
start = pwd();
cd(folder);
folder = pwd();
cd(start);
end

function bytes = read_bytes(name)
bytes = zeros(0, 1, 'uint8');
file = fopen(name, 'r');
if file >= 0
    bytes = fread(file, Inf, '*uint8');
    fclose(file);
end
end

function answer = in_octave()
answer = exist('OCTAVE_VERSION', 'builtin') > 0;
end

function name = host()
if in_octave()
    name = ['Octave ' version()];
else
    name = ['MATLAB ' version()];
end
end
