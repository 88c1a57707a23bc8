#include "ui/widgets/theme.h"

#include "engine/imaging/class_colours.h"

#include <QApplication>
#include <QIcon>
#include <QLabel>

namespace headroom::ui {

void applyTheme()
{
    QApplication::setStyle("Fusion");
    QApplication::setWindowIcon(QIcon(":/icons/headroom.svg"));
    QPalette palette;
    palette.setColor(QPalette::Accent, accentColour());
    palette.setColor(QPalette::Highlight, accentColour());
    palette.setColor(QPalette::HighlightedText, Qt::white);
    QApplication::setPalette(palette);
}

QColor accentColour()
{
    return {0x00, 0x72, 0xB2};
}

QColor errorColour()
{
    return {0xD5, 0x3E, 0x00};
}

QColor colourOfClass(int label)
{
    return QColor::fromRgb(classColour(label));
}

QLabel* plainLabel(const QString& text)
{
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    return label;
}

QLabel* headingLabel(const QString& text, double scale)
{
    QLabel* label = plainLabel(text);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setWeight(QFont::DemiBold);
    label->setFont(font);
    return label;
}

QLabel* quietLabel(const QString& text)
{
    QLabel* label = plainLabel(text);
    QColor faded = label->palette().color(QPalette::WindowText);
    faded.setAlpha(170);
    QPalette palette;
    palette.setColor(QPalette::WindowText, faded);
    label->setPalette(palette);
    return label;
}

} // namespace headroom::ui
