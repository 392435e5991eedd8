async def event_of(live, number):
    return await live.event(number)
