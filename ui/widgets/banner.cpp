#include "ui/widgets/banner.h"

#include "ui/widgets/theme.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace headroom::ui {

Banner::Banner(QWidget* parent) : QFrame(parent), m_text(plainLabel()), m_offers(new QHBoxLayout)
{
    setAttribute(Qt::WA_NoMousePropagation);
    setCursor(Qt::ArrowCursor);
    m_text->setWordWrap(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* close = new QToolButton;
    close->setText(tr("Dismiss"));
    close->setFocusPolicy(Qt::TabFocus);
    close->setAutoRaise(true);
    connect(close, &QToolButton::clicked, this, &Banner::dismiss);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 6, 6, 6);
    row->addWidget(m_text, 1);
    row->addLayout(m_offers);
    row->addWidget(close);
    hide();
}

void Banner::showNotice(const QString& message)
{
    present(m_isError || text().isEmpty() ? message : text().section('\n', -2) + '\n' + message,
            false);
}

void Banner::showError(const QString& message)
{
    present(message, true);
}

void Banner::offer(const QString& label, const std::function<void()>& action)
{
    auto* button = new QPushButton(label);
    connect(button, &QPushButton::clicked, this, [this, action] {
        dismiss();
        action();
    });
    m_offers->addWidget(button);
}

void Banner::dismiss()
{
    hide();
    m_text->clear();
    for (QPushButton* button : findChildren<QPushButton*>()) {
        button->hide();
        button->deleteLater();
    }
}

QString Banner::text() const
{
    return m_text->text();
}

void Banner::present(const QString& message, bool isError)
{
    dismiss();
    m_isError = isError;
    m_text->setText(message);
    show();
    update();
}

void Banner::paintEvent(QPaintEvent* /*event*/)
{
    // A translucent tint suits a light and a dark palette alike.
    QColor tint = m_isError ? errorColour() : accentColour();
    tint.setAlpha(50);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    for (const QColor& colour : {palette().color(QPalette::Window), tint}) {
        painter.setBrush(colour);
        painter.drawRoundedRect(rect(), 6, 6);
    }
}

} // namespace headroom::ui

#include "moc_banner.cpp"
