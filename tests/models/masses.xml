<!-- Every source of mass, on several trees. -->
<mujoco model="masses">
  <compiler angle="radian" inertiagrouprange="0 2"/>
  <default><geom contype="0" conaffinity="0"/></default>
  <worldbody>
    <body name="post" pos="0 0 1" euler="0.1 0.2 0.3">
      <geom size="0.1"/>
      <body name="hub" pos="0.2 0 0">
        <joint name="hub" axis="0 1 0" damping="0.1" actuatorfrcrange="-0.5 0.4"/>
        <body name="welded to a massless hub" pos="0.1 0 0" quat="1 0.2 0 0.1">
          <geom type="cylinder" size="0.05 0.1" euler="0.4 0 0"/>
          <geom type="ellipsoid" size="0.03 0.08 0.05" pos="0.1 0.05 0" mass="0.4"/>
          <geom type="box" size="1 1 1" group="3"/>
          <body name="marker" pos="0 0 0.3"/>
          <body name="full" pos="0.2 0 0">
            <frame euler="0 0.5 0" pos="0 0.1 0"><joint name="lift" type="slide" stiffness="90"/></frame>
            <joint type="ball" pos="0.02 0 0" armature="0.01" damping="0.02"/>
            <inertial pos="0.05 0.02 0" mass="0.8" fullinertia="0.03 0.04 0.05 0.004 -0.002 0.006"/>
            <geom size="0.3"/>
          </body>
        </body>
      </body>
    </body>
    <body name="top" pos="2 0 1" quat="0.9 0.1 0.2 0.3">
      <freejoint/>
      <inertial pos="0.1 -0.1 0.05" euler="0.3 0.6 0.9" mass="2" diaginertia="0.02 0.05 0.06"/>
    </body>
    <body name="rotor" pos="-2 0 1">
      <joint type="free" armature="0.05"/>
      <geom type="cylinder" fromto="0 0 0 0.02 0.01 0.03" size="0.2"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="hub" gear="2" ctrlrange="-1 1" armature="0.01"/>
    <velocity joint="lift" kv="4" gear="0.5" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
