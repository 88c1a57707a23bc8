#include "ui/shell/welcome_page.h"

#include "ui/widgets/theme.h"

#include <QAction>
#include <QCommandLinkButton>
#include <QLabel>
#include <QVBoxLayout>

namespace headroom::ui {

WelcomePage::WelcomePage(const QList<QAction*>& actions, QWidget* parent) : QWidget(parent)
{
    auto* logo = new QLabel;
    logo->setPixmap(QIcon(":/icons/headroom.svg").pixmap(72));

    auto* column = new QVBoxLayout(this);
    column->addStretch(2);
    column->addWidget(logo, 0, Qt::AlignHCenter);
    column->addWidget(headingLabel(tr("Headroom"), 2.2), 0, Qt::AlignHCenter);
    column->addWidget(quietLabel(tr("Train an object detector on your own images.")), 0,
                      Qt::AlignHCenter);
    column->addSpacing(20);
    for (QAction* action : actions) {
        auto* button = new QCommandLinkButton(action->iconText(), action->statusTip());
        button->setObjectName(action->objectName());
        button->setFixedWidth(70 * fontMetrics().horizontalAdvance('0'));
        button->setIcon(action->icon());
        button->setIconSize({28, 28});
        connect(button, &QCommandLinkButton::clicked, action, &QAction::trigger);
        connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
        column->addWidget(button, 0, Qt::AlignHCenter);
    }
    column->addSpacing(12);
    column->addWidget(quietLabel(tr("Or drop a dataset or a project onto this window.")), 0,
                      Qt::AlignHCenter);
    column->addStretch(3);
}

} // namespace headroom::ui
