% Silenced units stay at 0, and cut links carry nothing until they are healed.
loadscript('people.net');
loadpattern('file', 'probes.pat');
settestopts('estr', 0.4, 'ncycles', 6);
lesion('instance', 'units', 1);
lesion('instance', 'frompool', 'instance', 'fraction', 0.5);
runprocess;
heal();
runprocess;
