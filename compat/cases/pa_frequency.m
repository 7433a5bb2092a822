% Frequencies multiply what is learned, except by silenced units and cut links.
loadscript('associator.net');
loadpattern('file', 'frequent.pat');
settrainopts('actfunction', 'linear', 'lrate', 0.1, 'nepochs', 2);
runprocess('process', 'train');
lesion('first', 'units', 1);
lesion('left', 'units', 2);
lesion('second', 'frompool', 'left', 'links', [1 0 0]);
runprocess('process', 'train');
heal();
runprocess('process', 'test');
