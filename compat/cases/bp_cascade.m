% Cascade mode: by the cycle and by the pattern, with a write between cycles, and turned off.
loadscript('graph.net');
loadpattern('file', 'graded.pat');
settrainopts('nepochs', 2, 'wrange', 4);
runprocess('process', 'train');
settestopts('cascade', 1, 'crate', 0.3, 'ncycles', 5);
setoutputlog('file', 'cycles.txt', 'process', 'test', 'frequency', 'cycle', ...
    'objects', {'cycleno', 'pss', 'tss', 'second.activation'});
setoutputlog('file', 'ends.txt', 'process', 'test', 'frequency', 'pattern', 'objects', 'pce');
runprocess('process', 'test', 'mode', 'step', 'granularity', 'cycle', 'count', 7);
net.pool(6).netinput(2) = 3;
net.pool(2).activation(1) = 0.5;
runprocess('process', 'test', 'mode', 'step', 'granularity', 'pattern', 'count', 2);
lesion('early', 'units', 1);
net.pool(3).actfunction = 'tanh';
runprocess('process', 'test');
runprocess('process', 'train');
settestopts('cascade', 0);
runprocess('process', 'test');
