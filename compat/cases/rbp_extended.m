% Other unit types, an optimizer and lesions, in patterns that are drawn at random.
loadscript('recurrent.net');
loadpattern('file', 'timed.pat');
net.pool(3).actfunction = 'tanh';
net.pool(4).actfunction = 'linear';
net.pool(3).proj(3).density = 0.5;
lesion('answer', 'units', 'green');
settrainopts('nepochs', 2, 'nintervals', 3, 'nticks', 2, 'optimizer', 'adam', 'trainmode', 'rtrain');
runprocess('process', 'train');
runprocess('process', 'test');
