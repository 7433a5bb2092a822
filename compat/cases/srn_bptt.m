% Error passes back through the context: by the sequence, and cut every few steps of a stream.
loadscript('elman.net');
loadpattern('file', 'strings.pat');
net.pool(4).actfunction = 'tanh';
net.pool(5).actfunction = 'softmax';
settrainopts('nepochs', 2, 'bptt', 1, 'lgrain', 'sequence', 'optimizer', 'adam', 'mu', 0.3);
runprocess('process', 'train');
settrainopts('clearval', -1, 'lgrain', 'pattern', 'lgrainsize', 4);
runprocess('process', 'train');
runprocess('process', 'test');
