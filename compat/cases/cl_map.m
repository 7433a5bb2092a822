% The winner's neighbours learn too, around silenced units and cut links.
loadscript('clusters.net');
loadpattern('file', 'features.pat');
net.pool(3).positions = [0 0; 1 0];
net.pool(4).positions = [0 0; 1 0.5; 0 2];
settrainopts('nepochs', 2, 'lrange', 0.8);
runprocess('process', 'train');
lesion('trio', 'units', 2);
lesion('input', 'units', 4);
lesion('pair', 'frompool', 'input', 'fraction', 0.3);
settrainopts('trainmode', 'rtrain');
runprocess('process', 'train');
runprocess('process', 'test');
