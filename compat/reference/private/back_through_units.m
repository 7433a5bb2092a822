function delta = back_through_units(pool, activation, error)
%BACK_THROUGH_UNITS From a gradient for a pool's activations to one for its net inputs.
switch pool.actfunction
    case 'logistic'
        delta = error .* activation .* (1 - activation);
    case 'tanh'
        delta = error .* (1 - activation .^ 2);
    case 'linear'
        delta = error;
    case 'relu'
        delta = error .* (activation > 0);
    case 'softmax'
        delta = error * (diag(activation) - activation' * activation);
end
delta(pool.silenced) = 0;
end
