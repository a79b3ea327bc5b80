from datetime import date, timedelta


def day(ahead):
    return str(date.today() + timedelta(ahead))


def notebook_text():
    return f"""\
{day(-20)} 07:40  # House
  - [ ] pay the window cleaner, due {day(-3)}
  - [ ] put the bins out {day(1)} every week
  - [ ] service the boiler {day(60)}
  - [x] order oil
{day(-9)} 12:15  Dentist {day(0)} at 15:30
{day(-8)} 09:00  - [ ] ring Ida
{day(-2)} 18:00  # Shopping
  - [ ] milk
  - [ ] eggs
  - [ ] milk
""".encode()
