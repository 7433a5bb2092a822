function activation = activation_of(pool, netinput)
%ACTIVATION_OF What a pool's kind of unit makes of a net input. Silenced units give 0.
switch pool.actfunction
    case 'logistic'
        activation = logistic(netinput);
    case 'tanh'
        activation = tanh(netinput);
    case 'linear'
        activation = netinput;
    case 'relu'
        activation = max(netinput, 0);
    case 'softmax'
        netinput(pool.silenced) = -Inf;
        activation = exp(netinput - max(netinput));
        activation = activation / sum(activation);
end
activation(pool.silenced) = 0;
end
