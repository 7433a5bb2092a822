% A silenced unit stays at 0, even if it is clamped on.
loadscript('constraints.net');
settestopts('nupdates', 4, 'ncycles', 3, 'clamp', 1);
setinput('b', 1, 'x', 1);
runprocess;
lesion('left', 'units', {'a', 'b'});
lesion('right', 'frompool', 'left', 'links', [0 0 1; 0 0 0]);
runprocess;
heal();
runprocess;
