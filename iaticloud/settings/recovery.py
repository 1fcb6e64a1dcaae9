from iaticloud.settings.parsing import env

RUN_SILENCE_SECONDS = env.float("RUN_SILENCE_SECONDS", default=90)
