function pdpreference(~)
%PDPREFERENCE The reference simulator of pdptool-py, for GNU Octave.
%   It has PDPTool's command names, but it is not PDPTool and has none of its code. It is a
%   second, plain statement of the rules that pdptool-py follows, kept to check the fast engine.
%   Each program is a file private/program_NAME.m. The recorder knows the reference by this file.
%
%   PDPREFERENCE('update') acts on what a script has assigned to NET, as each run does.
global net
if nargin == 0
    help('pdpreference');
elseif ~isempty(net)
    net = take_assignments(net);
end
end
