% An epoch of more than one stretch, from a file that the script writes.
labels = 'bxye';
file = fopen('long.pat', 'w');
fprintf(file, 'SeqLocal b x y e\nall');
for k = 1:450
    fprintf(file, ' %s', labels(1 + mod(floor(k * k / 7), 4)));
end
fprintf(file, '\n');
fclose(file);
loadscript('elman.net');
loadpattern('file', 'long.pat');
settrainopts('nepochs', 2, 'clearval', -1, 'lrate', 0.05);
runprocess('process', 'train', 'fastrun', 1);
settrainopts('nepochs', 1, 'bptt', 1, 'lgrainsize', 3);
runprocess('process', 'train');
