#pragma once

#include <QColor>
#include <QString>

class QLabel;

namespace headroom::ui {

/// Sets the application's style, accent and icon. Light or dark follows the system.
void applyTheme();

QColor accentColour();
QColor errorColour();
/// The same colour as on the images that `headroom predict` draws.
QColor colourOfClass(int label);

/// A label that never takes its text for markup, which names from a user's files might look like.
QLabel* plainLabel(const QString& text = {});
QLabel* headingLabel(const QString& text, double scale);
QLabel* quietLabel(const QString& text = {});

} // namespace headroom::ui
