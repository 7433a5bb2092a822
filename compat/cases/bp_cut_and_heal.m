% Lesions that overlap, last through training and a new start, and are healed in another order.
loadscript('layers.net');
loadpattern('file', 'binary.pat');
net.pool(4).proj(2).mask = [1 1 0 1; 0 1 1 1; 1 1 1 0];
settrainopts('nepochs', 2, 'follow', 1);
runprocess('process', 'train');
units = lesion('hidden', 'units', [1 3]);
some = lesion('hidden', 'frompool', 'input', 'fraction', 0.5, 'seed', 7);
more = lesion('hidden', 'frompool', 'input', 'links', eye(4));
runprocess('process', 'train');
heal(some);
heal(units);
lesion('output', 'frompool', 'hidden', 'fraction', 0.3);
lesion('output', 'fraction', 0.3);
runprocess('process', 'train');
newstart;
runprocess('process', 'train');
heal();
runprocess('process', 'train');
