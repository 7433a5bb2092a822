% Every kind of drawing, as modellers write it. None may stop, or warn.
x = linspace(0, 2 * pi, 30); [X, Y, Z] = peaks(12); d = [1 2 2 3 3 3 4 4 9]';
set(0, 'DefaultAxesFontSize', 8);
figure('Position', [0 0 1300 950], 'Name', 'flat', 'NumberTitle', 'off');
subplot(4, 5, 1); plot(x, sin(x), 'r--o', x, cos(x), 'LineWidth', 2); legend('sin', 'cos', 3);
xlabel('\theta_{1} (rad)'); ylabel('e^{x}'); title({'two', 'lines'}); grid on; box off
subplot(4, 5, 2); b = bar([1 2; 3 4; 2 2]); set(b(2), 'FaceColor', [.5 .5 .5]); hold on
errorbar(b(1).XEndPoints, [1 3 2], [.2 .3 .4], 'k.'); set(gca, 'XTickLabel', {'a', 'b', 'c'}); legend(b, {'old', 'new'});
subplot(4, 5, 3); barh([1 2; 3 4], 'stacked'); subplot(4, 5, 4); hist(d); set(findobj(gca, 'Type', 'patch'), 'FaceColor', 'r');
subplot(4, 5, 5); histogram(d, 'Normalization', 'probability'); hold on; histogram(d + 2, 0:2:12); xline(4, '--r', 'cut');
subplot(4, 5, 6); imagesc(magic(4)); c = colorbar; c.Label.String = 'weight'; axis square; colormap(gca, hot);
subplot(4, 5, 7); image(magic(16)); axis image off; subplot(4, 5, 8); imshow(eye(5));
subplot(4, 5, 9); [C, h] = contourf(X, Y, Z, 6); subplot(4, 5, 10); contour(Z, 'ShowText', 'on'); hold on; [u, v] = gradient(Z); quiver(u, v);
subplot(4, 5, 11); fill([x fliplr(x)], [sin(x) + .3, fliplr(sin(x)) - .3], 'b', 'FaceAlpha', .3, 'EdgeColor', 'none'); hold on; plot(x, sin(x)); axis tight
subplot(4, 5, 12); rectangle('Position', [0 0 2 2], 'Curvature', [1 1], 'FaceColor', 'y'); patch([2 3 3], [0 0 1], 'g'); text(1, 1, 'unit', 'HorizontalAlignment', 'center'); axis equal
subplot(4, 5, 13); scatter(x, sin(x), 20, x, 'filled'); hold on; scatter(x, cos(x), 'k'); lsline; colorbar('southoutside');
subplot(4, 5, 14); stem(1:4, 'filled'); hold on; stairs(4:-1:1); subplot(4, 5, 15); area([1 2; 2 1; 3 3]);
subplot(4, 5, 16); boxplot([d d + 1], 'Labels', {'a', 'b'}); subplot(4, 5, 17); pie([1 2 3]);
subplot(4, 5, 18); dendrogram(linkage(pdist([0; 10; 1; 4])), 'Labels', {'a', 'b', 'c', 'd'}, 'Orientation', 'left');
subplot(4, 5, 19); yyaxis left; semilogy(1:3, [1 10 100]); ylabel('left'); yyaxis right; plot(1:3, [3 1 2], 'r'); ylabel('right');
subplot(4, 5, 20); polarplot(x, 1 + cos(x)); sgtitle('Flat');
figure('Position', [0 0 1300 750]);
subplot(3, 4, 1); surf(X, Y, Z); zlabel('z'); colorbar; subplot(3, 4, 2); mesh(Z); view(30, 40); title('mesh');
subplot(3, 4, 3); plot3(sin(x), cos(x), x, 'o-'); hold on; scatter3(0, 0, 3, 80, 'r', 'filled'); text(0, 0, 3, 'c'); grid on
subplot(3, 4, 4); surf(Z); shading interp; view(2); axis tight; subplot(3, 4, 5); bar3(magic(3));
subplot(3, 4, 6); surfc(Z); subplot(3, 4, 7); pcolor(Z); caxis([-2 2]); subplot(3, 4, 8); spy(eye(5));
subplot(3, 4, 9); surf(Z); plot(1:3); h = animatedline; addpoints(h, 1:3, [3 1 2]);
subplot(3, 4, 10); gscatter(x, sin(x), x > 3); subplot(3, 4, 11); histfit(d); 
subplot(3, 4, 12); fplot(@(t) t ^ 2, [0 2]); xlabel('$\frac{a}{b}$', 'Interpreter', 'latex');
ax = gca; ax.XAxis.FontSize = 12; ax.Title.String = 'last';
axes('Position', [.77 .23 .06 .07]); plot(exp(1i * x)); set(gca, 'XTick', [], 'YTick', []);
annotation('textarrow', [.05 .12], [.95 .85], 'String', 'peak'); annotation('textbox', [.4 .95 .2 .05], 'String', 'Solid');
colormap jet
