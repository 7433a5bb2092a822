function lines = read_words(file)
%READ_WORDS A cell of words for each line that has any. Commas are spaces; % starts a comment.
text = strrep(fileread(file), char([239 187 191]), '');
text = strrep(text, char([194 160]), ' ');
text = regexprep(text, '%[^\r\n]*', '');
% A pattern's frequency stays joined to its name until LOADPATTERN parts them.
text = regexprep(text, '[\s,]+frequency=', '=frequency=', 'ignorecase');
lines = regexp(regexp(text, '[^\r\n]+', 'match'), '[^\s,]+', 'match');
lines = lines(~cellfun(@isempty, lines));
end
