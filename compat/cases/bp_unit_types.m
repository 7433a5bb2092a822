% Other unit types, whose starting weights suit them until wrange is set.
loadscript('graph.net');
loadpattern('file', 'graded.pat');
net.pool(3).actfunction = 'relu';
net.pool(5).actfunction = 'tanh';
net.pool(6).actfunction = 'tanh';
net.pool(7).actfunction = 'linear';
settrainopts('nepochs', 2, 'lrate', 0.05, 'errmargin', 0.1);
runprocess('process', 'train');
runprocess('process', 'test');
loadscript('wide.net');
net.pool(3).actfunction = 'relu';
net.pool(4).actfunction = 'tanh';
net.pool(5).actfunction = 'softmax';
net.pool(4).proj(2).density = 0.7;
loadpattern('file', 'frequent.pat');
runprocess('process', 'test');
