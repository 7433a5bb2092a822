% The dot product of any two inputs is 0.
a  + - + - + - + -   + + - - + + - -
b  + + - - + + - -   + - - + - + + -
c  + + + + - - - -   - + + + - - - +
d  + - - + - + + -   + + + - - - + -
